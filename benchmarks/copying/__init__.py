"""A synthetic, model-written class for the k-means lab, with disguised copies."""
