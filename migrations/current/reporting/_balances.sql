CREATE OR REPLACE VIEW reporting._balances WITH (security_barrier) AS
SELECT * FROM loadgate.reported_balances() WHERE feed <> ALL (array(TABLE loadgate.hidden_feeds));
