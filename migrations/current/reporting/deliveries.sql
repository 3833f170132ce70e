CREATE OR REPLACE VIEW reporting.deliveries AS SELECT * FROM loadgate.reported_deliveries();
