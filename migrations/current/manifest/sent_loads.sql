-- An adjustment has a slot of its own, and is no file of its vendor's.
CREATE OR REPLACE VIEW loadgate.sent_loads AS SELECT * FROM loadgate.loads WHERE reason <> 'ADJUSTMENT';
