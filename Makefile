# scripts/setup puts a toolchain here when the machine's own will not do.
export LOADGATE_TOOLS ?= $(HOME)/.cache/loadgate
export PATH := $(LOADGATE_TOOLS)/rust/bin:$(LOADGATE_TOOLS)/node/bin:$(PATH)
SHELL := bash

.PHONY: demo install build test lint queries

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
	cargo test --locked --workspace
	npm --prefix end2end test

lint:
	@scripts/setup --tests
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --locked --package loadgate-app --features hydrate --target wasm32-unknown-unknown -- -D warnings
	shellcheck .ci/run $$(grep -l '^#!/usr/bin/env bash' scripts/*)
	npm --prefix end2end run lint

## After changing a query or a migration.
queries:
	@scripts/setup
	scripts/queries
