-- Files that hold card numbers by their latest reading. Nobody gets their bytes.
CREATE OR REPLACE VIEW loadgate.card_refusals AS
SELECT * FROM loadgate.quarantines held
WHERE reason = 'CARD_NUMBERS'
  AND NOT EXISTS (SELECT FROM loadgate.readings WHERE arrival_id = held.arrival_id AND id > held.reading_id);
