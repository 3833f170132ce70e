-- For each slot of a file, whether all of its rows are likely to be stored. Where files overlap, they are sifted first.
SELECT NOT EXISTS (
           SELECT FROM loadgate.loads
           WHERE slot_id = (SELECT id FROM loadgate.slots WHERE feed_id = $1 AND key = slot.key)
             AND ($4 OR content_fingerprint = coalesce(slot.fingerprint, content_fingerprint))) AS "is_wanted!"
FROM unnest($2::text[], $3::text[]) WITH ORDINALITY AS slot (key, fingerprint, place)
ORDER BY place
