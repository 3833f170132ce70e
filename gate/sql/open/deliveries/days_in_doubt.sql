SELECT DISTINCT business_date AS "date!" FROM loadgate.deliveries($1, $2::date + 1, $3, $4) WHERE doubts <> '{}'
