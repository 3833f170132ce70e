CREATE OR REPLACE VIEW loadgate.people AS SELECT * FROM loadgate.users WHERE name <> '(inbox)';
