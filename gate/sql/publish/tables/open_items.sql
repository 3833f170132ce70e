SELECT id, kind, (SELECT name FROM loadgate.feeds WHERE id = $1) AS feed, vendor, first_day, last_day, money, sentence
FROM (SELECT id, (item).* FROM loadgate.listed_items($1, NULL, NULL, NULL, false)) listed
WHERE answer_id IS NULL AND ($2 OR kind <> 'TIE') ORDER BY first_day, id
