# PostgreSQL, and a standing arena with house bots, a ladder and guests. docs/operations.md says how to use it.
# Every secret is made at the first start and kept in a volume.
name: dicecup

x-dicecup: &dicecup
  image: dicecup
  pull_policy: never
  init: true

services:
  password:
    <<: *dicecup
    user: root
    entrypoint: [sh, -ec]
    command:
      - |
        [ -s /password/text ] || python3 -c 'import secrets; print(secrets.token_hex(24))' > /password/text
        echo "*:*:*:dicecup:$$(cat /password/text)" > /password/pgpass
        chown dicecup /password/pgpass
        chmod 600 /password/pgpass
    volumes:
      - password:/password
    network_mode: none
    healthcheck:
      disable: true

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: dicecup
      POSTGRES_PASSWORD_FILE: /password/text
    volumes:
      - password:/password:ro
      - database:/var/lib/postgresql/data
    networks: [storage]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=dicecup]
      interval: 2s
      retries: 30
    restart: unless-stopped
    depends_on:
      password:
        condition: service_completed_successfully

  arena:
    <<: *dicecup
    # Only here: services that build one tag at once collide.
    build:
      context: ..
      dockerfile: docker/Dockerfile
    # The first house bot is the ladder's anchor.
    entrypoint:
      - dicecup
      - serve
      - --host=0.0.0.0
      - --house=star2:depth=1,eval=linear,name=Linear
      - --house=champion:time=0.1,name=Champion
      - --house=mcts:simulations=500,name=MCTS
      - --house=random:name=Random
      - --guests
    command: [--ladder]
    environment:
      DICECUP_DB: postgresql://dicecup@database/dicecup
      DICECUP_URL: http://127.0.0.1:8750
      PGPASSFILE: /password/pgpass
    volumes:
      - password:/password:ro
      - arena:/data
    networks: [default, storage]
    ports:
      - 127.0.0.1:8750:8750
    restart: unless-stopped
    depends_on:
      database:
        condition: service_healthy

networks:
  storage:
    internal: true

volumes:
  arena:
  database:
  password:
