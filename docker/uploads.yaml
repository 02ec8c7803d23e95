# Adds uploads:  docker compose -f docker/compose.yaml -f docker/uploads.yaml up --build
# Bubblewrap needs user namespaces and a /proc of its own, which Docker forbids by default. Allowing them weakens the
# container's own isolation, so that is left for you to choose.
services:
  arena:
    build:
      args:
        PACKAGES: bubblewrap gcc g++ libc6-dev make nodejs
    command: [--ladder, --uploads]
    security_opt:
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
