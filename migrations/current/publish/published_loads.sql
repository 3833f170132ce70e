-- The hash covers all that decides a load's rows, so an id that is used again gets another name.
CREATE OR REPLACE VIEW loadgate.published_loads AS
SELECT manifest.*, load_id || '-' || left(encode(sha256(convert_to(jsonb_build_array(
           file_sha256, load_file_name, extract(epoch FROM received_at), manifest.content_fingerprint, key_fingerprint,
           md5(toml))::text || coalesce((SELECT retyped_in::text FROM loadgate.feeds WHERE id = load.feed_id), '')
           || coalesce((SELECT ' erased ' || count(*) FROM loadgate.erased_loads own WHERE own.load_id = load.id
                        HAVING count(*) > 0), ''),
           'UTF8')), 'hex'), 16) AS _part
FROM loadgate.manifest
JOIN loadgate.loads load ON load.id = load_id
JOIN loadgate.feed_versions text ON (text.feed_id, version) = (load.feed_id, load.feed_version)
WHERE loadgate.counts(manifest.status);
