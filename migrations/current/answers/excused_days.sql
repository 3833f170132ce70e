-- The days of each answer to missing files, whether it was given ahead or to items. No vendor stands for all.
CREATE OR REPLACE VIEW loadgate.excused_days AS
SELECT id AS answer_id, vendor, vendor_key, first_day, last_day FROM loadgate.answers WHERE kind = 'ABSENT' AND marks = '{}'
UNION ALL
SELECT id, items -> (place::integer - 1) ->> 'vendor', part[2], part[1]::date, part[1]::date
FROM loadgate.answers, unnest(marks) WITH ORDINALITY one (mark, place), regexp_match(mark, '^ABSENT \d+ (\S+) (.*)$') part
WHERE kind = 'ABSENT';
