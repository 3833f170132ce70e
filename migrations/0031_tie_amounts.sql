-- A change to a tie is worked in through the amounts that it touches. A row also touches those of payouts that it names.
DELETE FROM loadgate.tie_bases;
DELETE FROM loadgate.tie_items;
DELETE FROM loadgate.tie_days;
ALTER TABLE loadgate.tie_items ADD COLUMN named_amounts numeric[];
CREATE INDEX ON loadgate.tie_items (found) WHERE found IS NOT NULL;
CREATE INDEX ON loadgate.tie_items (expected) WHERE expected IS NOT NULL;
CREATE INDEX ON loadgate.tie_items USING gin (named_amounts) WITH (fastupdate = off) WHERE named_amounts IS NOT NULL;
CREATE INDEX ON loadgate.tie_items (business_date);
