-- The latest version in which a column became text. Published parts are named by it, since their types differ.
ALTER TABLE loadgate.feeds ADD retyped_in integer;

-- A mend: once it is approved, the refused files that it reads are let in.
ALTER TABLE loadgate.reviews ADD lets_files_in boolean NOT NULL DEFAULT false;
