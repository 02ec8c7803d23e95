# PostgreSQL, an arena and the four reference bots. docs/operations.md says how to use it.
# Every secret is made at the first start and kept in a volume.
name: dicecup

x-dicecup: &dicecup
  image: dicecup
  pull_policy: never
  init: true

x-job: &job
  <<: *dicecup
  entrypoint: [sh, -ec]
  healthcheck:
    disable: true

x-bot: &bot
  <<: *job
  # Its arguments are the bot's name and its description.
  entrypoint: [sh, -ec, 'DICECUP_TOKEN=$$(cat "/tokens/$$0") exec dicecup bot run "$$1"']
  environment:
    DICECUP_URL: http://arena:8750
  volumes:
    - tokens:/tokens:ro
  networks: [default]
  restart: unless-stopped
  depends_on:
    register:
      condition: service_completed_successfully

services:
  password:
    <<: *job
    user: root
    command:
      - |
        [ -s /password/text ] || python3 -c 'import secrets; print(secrets.token_hex(24))' > /password/text
        echo "*:*:*:dicecup:$$(cat /password/text)" > /password/pgpass
        chown dicecup /password/pgpass
        chmod 600 /password/pgpass
    volumes:
      - password:/password
    network_mode: none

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

  register:
    <<: *job
    command:
      - |
        export DICECUP_ADMIN_TOKEN=$$(cat /data/.local/state/dicecup/admin-token)
        for name in expectimax parallel-expectimax star2 mcts; do
          [ -s "/tokens/$$name" ] && continue
          dicecup bot revoke "$$name" 2>/dev/null || true  # its token may have been lost with the volume
          dicecup bot register "$$name" > "/tokens/$$name"
        done
    environment:
      DICECUP_URL: http://arena:8750
    volumes:
      - arena:/data:ro
      - tokens:/tokens
    depends_on:
      arena:
        condition: service_healthy

  expectimax:
    <<: *bot
    command: [expectimax, "expectimax:depth=3,width=4"]
  parallel-expectimax:
    <<: *bot
    command: [parallel-expectimax, "parallel-expectimax:depth=3,width=4,workers=2"]
  star2:
    <<: *bot
    command: [star2, "star2:depth=3,width=4"]
  mcts:
    <<: *bot
    command: [mcts, "mcts:simulations=1000"]

networks:
  storage:
    internal: true

volumes:
  arena:
  database:
  password:
  tokens:
