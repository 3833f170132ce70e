CREATE OR REPLACE VIEW reporting._open_items AS SELECT * FROM loadgate.reported_items();
CALL loadgate.offer_view('open_items');
