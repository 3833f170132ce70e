SELECT (SELECT name FROM loadgate.feeds WHERE id = $1) AS feed, vendor, currency, business_date, load_id, opening, closing,
       previous_closing, state
FROM loadgate.balances($1, '-infinity', 'infinity', NULL, '{}') ORDER BY vendor_key, currency, business_date, place
