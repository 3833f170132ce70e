# scripts/setup puts a toolchain here when the machine's own will not do.
export LOADGATE_TOOLS ?= $(HOME)/.cache/loadgate
export PATH := $(LOADGATE_TOOLS)/rust/bin:$(LOADGATE_TOOLS)/node/bin:$(PATH):$(LOADGATE_TOOLS)/seaweedfs/bin
SHELL := bash

.PHONY: demo install build test lint queries example-airflow example-dbt bench

## Start Loadgate with sample data. ARGS="--listen 127.0.0.1:4000" chooses another port.
demo:
	@scripts/setup
	cargo run --locked -- demo $(ARGS)

## Put an optimised `loadgate` in ~/.cargo/bin.
install:
	@scripts/setup
	cargo install --locked --path server --target-dir target

## Leave an optimised binary in target/release.
build:
	@scripts/setup
	cargo build --locked --release

## Format, lint, unit, integration and browser tests.
test: lint
	cargo test --locked --workspace -- $$(command -v weed >/dev/null && echo --include-ignored)
	npm --prefix end2end test

lint:
	@scripts/setup --tests
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --locked --package loadgate-app --features hydrate --target wasm32-unknown-unknown -- -D warnings
	shellcheck .ci/run $$(grep -l '^#!/usr/bin/env bash' scripts/* examples/*/sync)
	$(LOADGATE_TOOLS)/linters/bin/ruff check examples server/tests
	$(LOADGATE_TOOLS)/linters/bin/ruff format --check examples server/tests
	$(LOADGATE_TOOLS)/linters/bin/mypy --strict --ignore-missing-imports examples/airflow
	npm --prefix end2end run lint

## After changing a query or a migration.
queries:
	@scripts/setup
	scripts/queries

## Run the examples in a real Airflow and a real dbt.
example-airflow example-dbt: example-%:
	@scripts/setup --$*
	cargo build --locked
	scripts/with-server target/debug/loadgate scripts/try-$*

bench: build
	@scripts/setup --bench
	scripts/with-server target/release/loadgate scripts/bench-backfill
	scripts/with-server target/release/loadgate scripts/bench-diff
	scripts/with-server target/release/loadgate scripts/bench-audit
