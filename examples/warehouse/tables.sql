-- The warehouse's copy of reporting.vendor_settlement, and how far it has read.
SET client_min_messages = warning;

CREATE TABLE IF NOT EXISTS vendor_settlement (
    load_id         bigint NOT NULL,
    load_file_name  text NOT NULL,
    source_line     integer NOT NULL,
    vendor_id       text,
    settlement_date date,
    amount          numeric(38, 9), -- On Snowflake, a bare `numeric` has no cents.
    currency_code   text,
    description     text
);

CREATE TABLE IF NOT EXISTS loadgate_position AS SELECT 0::bigint AS position;
