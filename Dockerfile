ARG BUILD_IMAGE=rust:1-bookworm
# A private database opens only under the PostgreSQL that made it, so this stays on one Debian release.
ARG RUN_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
RUN test -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" || rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo install --locked --path server --root /built

FROM ${RUN_IMAGE}
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates curl postgresql \
    && rm -r /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --no-create-home loadgate \
    && install --directory --owner loadgate --mode 700 /data
COPY --from=build /built/bin/loadgate /usr/local/bin/
USER 10001
WORKDIR /data
ENV LOADGATE_DATA_DIR=/data LOADGATE_LISTEN=0.0.0.0:3000
VOLUME /data
EXPOSE 3000
HEALTHCHECK --start-period=1m CMD curl --fail --silent --noproxy '*' "http://127.0.0.1:${LOADGATE_LISTEN##*:}/readyz"
ENTRYPOINT ["loadgate"]
CMD ["serve"]
