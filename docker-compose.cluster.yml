# Opens PostgreSQL and Redis to workers on other hosts. Nothing is encrypted: use a private network.
services:
  postgres:
    ports: ["${GRADER_PRIVATE_ADDRESS:?set it to this host's address on a private network}:5432:5432"]
  redis:
    ports: ["${GRADER_PRIVATE_ADDRESS:?set it to this host's address on a private network}:6379:6379"]
