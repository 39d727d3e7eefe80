"""Marks that staff enter, their audit trail, and where each student stands."""
