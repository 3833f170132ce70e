INSERT INTO loadgate.quarantined_rows
SELECT $1, $2, vendor_key, day, currencies, amounts, blind_rows, is_damaged, totals
FROM jsonb_populate_recordset(NULL::loadgate.quarantined_rows, $3)
