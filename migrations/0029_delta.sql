-- A Delta table states its columns, so a copy is behind once its feed has changed.
ALTER TABLE loadgate.publications ADD COLUMN feed_version integer NOT NULL DEFAULT 0;
