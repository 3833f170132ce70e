SELECT old.id FROM loadgate.loads new JOIN loadgate.loads old USING (feed_id, vendor_key)
WHERE new.id = $1 AND loadgate.counts_at(old.id, old.status, $3) AND old.reason <> 'ADJUSTMENT'
  AND (old.business_date BETWEEN new.business_date - $2::int AND new.business_date + $2::int
      OR old.slot_id = new.slot_id)
