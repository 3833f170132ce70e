SELECT review_id, what, erased_at, arrival.id AS arrival_id, filename, file_sha256
FROM loadgate.arrivals arrival JOIN loadgate.erasures ON review_id = loadgate.erased_by(arrival)
WHERE arrival.id IN (SELECT arrival_id FROM loadgate.loads JOIN asked USING (id)) ORDER BY 1, 4
