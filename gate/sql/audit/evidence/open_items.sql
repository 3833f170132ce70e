SELECT id, kind, vendor, first_day, last_day, money, sentence
FROM (SELECT id, (item).* FROM loadgate.listed_items($1, $2, $3, NULL, true)) listed WHERE answer_id IS NULL
