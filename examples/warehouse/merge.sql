-- `staged` holds the rows of loads that count; `ceased` the ids of those that no longer do.
-- A load never changes, so it is either there whole or not at all, and running this twice does no harm.
MERGE INTO vendor_settlement AS target
USING (
    SELECT true AS counts, staged.* FROM staged
    WHERE NOT EXISTS (SELECT 1 FROM vendor_settlement present WHERE present.load_id = staged.load_id)
    UNION ALL
    SELECT false, load_id, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM ceased
) AS change
ON target.load_id = change.load_id
WHEN MATCHED AND NOT change.counts THEN DELETE
WHEN NOT MATCHED AND change.counts THEN
    INSERT (load_id, load_file_name, source_line, vendor_id, settlement_date, amount, currency_code, description)
    VALUES (change.load_id, change.load_file_name, change.source_line, change.vendor_id, change.settlement_date,
            change.amount, change.currency_code, change.description);
