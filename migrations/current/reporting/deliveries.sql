CREATE OR REPLACE VIEW reporting.deliveries WITH (security_barrier) AS
SELECT * FROM loadgate.reported_deliveries() WHERE feed <> ALL (array(TABLE loadgate.hidden_feeds));
