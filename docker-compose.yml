# See docs/deployment.md. Settings go in a file named .env beside this one.
name: grader

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  logging:
    driver: local  # which rotates

x-secrets: &secrets
  type: volume
  source: secrets
  target: /secrets
  read_only: true
  volume: {nocopy: true}  # the owner of this volume is the service that fills it

x-courses: &courses ${GRADER_COURSES:-./courses}:/courses:ro

x-environment: &environment
  GRADER_DATABASE_URL: postgresql://grader@${GRADER_MAIN_HOST:-postgres}:5432/grader
  GRADER_DATABASE_PASSWORD_FILE: /secrets/postgres
  GRADER_BROKER_URL: redis://${GRADER_MAIN_HOST:-redis}:6379/0
  GRADER_BROKER_PASSWORD_FILE: /secrets/redis
  GRADER_WORKERS: ${GRADER_WORKERS:-2}

x-grader: &grader
  <<: *confined
  build:
    context: .
    args:
      PACKAGES: ${GRADER_PACKAGES:-}
  user: "10001:10001"
  init: true  # reaps the sandboxes of a worker that was killed
  env_file: [{path: .env, required: false}]
  environment: *environment
  volumes: [*secrets, *courses]
  tmpfs: ["/tmp:size=1g,mode=1777"]  # scratch folders, and uploads as they arrive

x-after-migration: &after-migration
  admin: {condition: service_completed_successfully}
  redis: {condition: service_healthy}

services:
  web:
    <<: *grader
    command: [grader, serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *environment
      GRADER_METRICS_TOKEN_FILE: /secrets/metrics
      # A proxy on the host arrives from the bridge, not from loopback. Only its word on HTTPS is used.
      FORWARDED_ALLOW_IPS: "*"
    ports: ["${GRADER_LISTEN:-127.0.0.1:8000}:8000"]
    depends_on: *after-migration
    stop_grace_period: 20s
    healthcheck:
      # Not /healthz: a site without workers must go on taking uploads.
      test:
        - CMD
        - python
        - -Ic
        - |
          from http.client import HTTPConnection
          site = HTTPConnection("127.0.0.1:8000")
          site.request("GET", "/readyz")
          raise SystemExit(site.getresponse().status != 200)
      interval: 10s
      timeout: 10s
      start_period: 60s

  worker:
    <<: *grader
    command: [grader, worker]
    depends_on: *after-migration
    stop_grace_period: 60s  # to finish its uploads; any that it cannot are graded again
    healthcheck:
      test: [CMD, grader, health]
      interval: 30s
      timeout: 20s
      start_period: 60s

  # Migrates before the others start. Also for commands: docker compose run --rm admin grader ...
  admin:
    <<: *grader
    command: [grader, migrate]
    restart: "no"
    environment:
      <<: *environment
      TMPDIR: /spool  # on disk: a backup's working copy is as large as the database
    volumes: [*secrets, *courses, "spool:/spool"]
    depends_on:
      postgres: {condition: service_healthy}

  secrets:
    <<: *grader
    command:
      - sh
      - -euc
      - |
        umask 027
        for name in postgres redis metrics; do
          [ -s /secrets/$$name ] || python -Ic "import secrets; print(secrets.token_hex())" > /secrets/$$name
        done
        sync /secrets/*
    restart: "no"
    network_mode: none
    volumes: ["secrets:/secrets"]

  postgres:
    <<: *confined
    image: postgres:17-bookworm
    user: "999:999"  # the image's own, who owns the volume
    group_add: ["10001"]  # to read the secrets
    # In place of the image's script, whose user would be a superuser and would keep its first password.
    entrypoint:
      - sh
      - -euc
      - |
        sql() { postgres --single -D "$$1" -c exit_on_error=on -c log_min_error_statement=panic postgres > /dev/null; }
        if [ ! -d "$$PGDATA" ]; then
          rm -rf "$$PGDATA.new"
          initdb -D "$$PGDATA.new" --username=postgres --auth=reject --encoding=UTF8 --locale=C.UTF-8 --data-checksums
          printf '%s\n' "local all postgres peer" "host grader grader all scram-sha-256" > "$$PGDATA.new/pg_hba.conf"
          printf '%s\n' "CREATE ROLE grader LOGIN" "CREATE DATABASE grader OWNER grader" | sql "$$PGDATA.new"
          mv "$$PGDATA.new" "$$PGDATA"
        fi
        password=$$(cat /secrets/postgres)
        echo "ALTER ROLE grader PASSWORD '$$password'" | sql "$$PGDATA"
        exec postgres -h 0.0.0.0 -k "$$PGHOST" -c max_connections=300 -c log_error_verbosity=terse
    environment:
      PGDATA: /var/lib/postgresql/data/cluster
      PGHOST: /tmp
      PGPORT: "5432"
    volumes: [*secrets, "database:/var/lib/postgresql/data"]
    tmpfs: ["/tmp:size=16m,mode=1777"]
    shm_size: 256m
    stop_signal: SIGINT  # SIGTERM would wait for every client to leave
    stop_grace_period: 60s
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, pg_isready, --quiet, --username=postgres]
      interval: 3s
      start_period: 120s

  redis:
    <<: *confined
    image: redis:7-bookworm
    user: "999:999"
    group_add: ["10001"]
    # It carries only news, so it keeps nothing. The password stays off the command line.
    entrypoint:
      - sh
      - -euc
      - |
        password=$$(cat /secrets/redis)
        exec redis-server - <<END
        bind 0.0.0.0
        port 6379
        save ""
        requirepass $$password
        END
    volumes: [*secrets]
    tmpfs: ["/data:size=1m"]  # or the image would leave a nameless volume behind
    depends_on:
      secrets: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD-SHELL, "REDISCLI_AUTH=$$(cat /secrets/redis) redis-cli -p 6379 ping | grep -qx PONG"]
      interval: 3s
      start_period: 30s

volumes:
  database:
  secrets:
  spool:
