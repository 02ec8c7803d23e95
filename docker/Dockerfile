# From the repository's root:  docker build -f docker/Dockerfile -t dicecup .
ARG BASE=python:3.12-slim-bookworm

FROM ${BASE} AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
RUN python3 -m venv /opt/dicecup
WORKDIR /source
COPY . .
RUN /opt/dicecup/bin/pip install --no-cache-dir -c constraints.txt '.[postgres]'

FROM ${BASE}
# More Debian packages, such as the sandbox and the compilers that uploads need.
ARG PACKAGES=""
RUN [ -z "$PACKAGES" ] || { apt-get update && apt-get install -y --no-install-recommends $PACKAGES && rm -rf /var/lib/apt/lists; }
COPY --from=build /opt/dicecup /opt/dicecup
RUN useradd --uid 10001 --home-dir /data dicecup && install -d -o dicecup -m 700 /data
ENV PATH=/opt/dicecup/bin:$PATH HOME=/data
USER 10001
WORKDIR /data
EXPOSE 8750
HEALTHCHECK --interval=10s --timeout=8s --start-period=30s CMD ["python3", "-c", \
  "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8750); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["dicecup"]
CMD ["serve", "--host", "0.0.0.0"]
