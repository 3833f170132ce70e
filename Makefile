# scripts/setup puts a toolchain here when the machine's own will not do.
export LOADGATE_TOOLS ?= $(HOME)/.cache/loadgate
export PATH := $(LOADGATE_TOOLS)/rust/bin:$(LOADGATE_TOOLS)/node/bin:$(PATH):$(LOADGATE_TOOLS)/seaweedfs/bin:/usr/sbin
export CARGO_TARGET_DIR ?= $(CURDIR)/target
SHELL := bash

.PHONY: demo install build package check test lint queries example-airflow example-dbt example-spark example-snowflake bench soak model fuzz

## Start Loadgate with sample data. ARGS="--listen 127.0.0.1:4000" chooses another port.
demo:
	@scripts/setup
	cargo run --locked -- demo $(ARGS)

## Put an optimised `loadgate` in ~/.cargo/bin.
install:
	@scripts/setup
	cargo install --locked --path server

## Leave an optimised binary in target/release.
build:
	@scripts/setup
	cargo build --locked --release

## Leave target/loadgate-VERSION-MACHINE.tar.gz, which holds the one binary, and its checksum.
package: build
	name=$$($(CARGO_TARGET_DIR)/release/loadgate --version | tr ' ' -)-$$(uname -m)-linux.tar.gz && cd $(CARGO_TARGET_DIR) && \
	tar --create --gzip --owner=0 --group=0 --file $$name --directory release loadgate && sha256sum $$name | tee $$name.sha256

## What needs no database: the format, clippy and the tests of the rules.
check:
	@scripts/setup
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo test --locked --quiet --package loadgate-core -- --skip at_random

## Format, lint, unit, integration and browser tests.
test: lint
	cargo test --locked -- $$(command -v weed >/dev/null && echo --include-ignored)
	npm --prefix end2end test
	$(LOADGATE_TOOLS)/tables/bin/python soak/run.py $(CARGO_TARGET_DIR)/debug/loadgate 8

lint:
	@scripts/setup --tests
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --locked --package loadgate-app --features hydrate --target wasm32-unknown-unknown -- -D warnings
	shellcheck .ci/run $$(grep -l '^#!/usr/bin/env bash' scripts/* bench/[a-z]* fuzz/run examples/*/sync)
	$(LOADGATE_TOOLS)/linters/bin/ruff check bench examples server/tests soak
	$(LOADGATE_TOOLS)/linters/bin/ruff format --check bench examples server/tests soak
	$(LOADGATE_TOOLS)/linters/bin/mypy --strict --ignore-missing-imports bench examples/airflow examples/warehouse soak
	npm --prefix end2end run lint

## After changing a query or a migration.
queries:
	@scripts/setup
	scripts/queries

## Run the examples in a real Airflow, dbt or PySpark, or on fakesnow.
example-airflow example-dbt example-spark example-snowflake: example-%:
	@scripts/setup --$*
	cargo build --locked
	LAKE=yes scripts/with-server $(CARGO_TARGET_DIR)/debug/loadgate scripts/try-$*

## All of them, or some: make bench BENCH=intake.py
BENCH ?= intake.py small_files.py growth.py overlap.py closing.py statements.py ties.py publish.py pages.py operations.py limits.py backfill diff audit upgrade
# The program itself, so that the start of Python does not count against it.
DUCKDB = $$(echo $(LOADGATE_TOOLS)/duckdb/lib/*/site-packages/duckdb_cli)
bench: build
	@scripts/setup --bench
	for name in $(BENCH); do PATH=$$PATH:$(DUCKDB) scripts/with-server $(CARGO_TARGET_DIR)/release/loadgate bench/$$name || exit; done

## The long forms of the fault and model tests, and the fuzzers.
soak: build
	@scripts/setup --tests
	$(LOADGATE_TOOLS)/tables/bin/python soak/run.py $(CARGO_TARGET_DIR)/release/loadgate 200

model:
	@scripts/setup
	MODEL_STEPS=100000 cargo test --locked --test suite model -- --nocapture --skip model::agreement --skip model::items --skip model::erasure
	MODEL_STEPS=2400 cargo test --locked --test suite -- --nocapture model::agreement model::items model::erasure

fuzz:
	@scripts/setup --tests
	fuzz/run 600 amounts dates feeds reader camt053 mt940 bai2 ofx parquet json fixed
