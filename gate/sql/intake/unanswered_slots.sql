-- Of these retries, those for whose slot no later file speaks. A file of increments speaks only for its own rows.
SELECT id, slot_id AS "slot_id!" FROM loadgate.loads retry
WHERE id = ANY ($1)
  AND (pattern = 'increments' OR NOT EXISTS (SELECT FROM loadgate.loads WHERE slot_id = retry.slot_id
                                             AND arrival_id > retry.arrival_id AND loadgate.may_count(status)))
