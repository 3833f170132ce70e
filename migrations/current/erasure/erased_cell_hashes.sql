-- For the trail, and for `verify`.
CREATE OR REPLACE VIEW loadgate.erased_cell_hashes AS
SELECT feed.name AS feed, encode(sha256(convert_to(
           string_agg(jsonb_build_array(sha256, byte_count, erased, for_ties)::text, '' ORDER BY sha256 COLLATE "C"),
           'UTF8')), 'hex') AS cells_sha256
FROM loadgate.erased_cells JOIN loadgate.feeds feed ON feed.id = feed_id GROUP BY 1;
