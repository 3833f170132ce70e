SELECT loadgate.is_open_day(day, loadgate.latest_counted_date($1, vendor, NULL), $2) AS "is_open!",
       EXISTS (SELECT FROM loadgate.loads JOIN loadgate.arrivals earlier ON earlier.id = arrival_id
               WHERE slot_id = slot.id AND earlier.id <> $3
                 AND earlier.file_sha256 = (SELECT file_sha256 FROM loadgate.arrivals WHERE id = $3))
           AS "has_had_these_bytes!"
FROM unnest($4::bigint[], $5::text[], $6::date[]) WITH ORDINALITY AS slot (id, vendor, day, place) ORDER BY place
