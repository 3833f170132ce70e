CREATE OR REPLACE VIEW reporting._balances AS SELECT * FROM loadgate.reported_balances();
