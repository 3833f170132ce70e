-- Which text of `current` the functions and views have.
CREATE TABLE loadgate.definitions (
    singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    sha256    text NOT NULL,
    release   integer[] NOT NULL
);

-- Null, and no longer an empty list, stands for all feeds.
ALTER TABLE loadgate.users ALTER feeds DROP NOT NULL, ALTER feeds DROP DEFAULT;
UPDATE loadgate.users SET feeds = NULL WHERE feeds = '{}';
ALTER TABLE loadgate.users ADD CONSTRAINT sees_some_feed CHECK (feeds <> '{}');
ALTER TABLE loadgate.channels ALTER feeds DROP NOT NULL, ALTER feeds DROP DEFAULT;
UPDATE loadgate.channels SET feeds = NULL WHERE feeds = '{}';

-- A carried load has the digests of the load that first stored its rows. Earlier releases gave it none.
WITH RECURSIVE lineage (id, source) AS (
    SELECT id, carried_from FROM loadgate.loads WHERE carried_from IS NOT NULL
    UNION ALL
    SELECT lineage.id, carried_from FROM lineage JOIN loadgate.loads ON loads.id = source WHERE carried_from IS NOT NULL
)
INSERT INTO loadgate.key_digests
SELECT id, rule, position, digests FROM lineage JOIN loadgate.key_digests ON load_id = source;

-- Whether it waited only because its file changes another day, and the retry whose rows it came to hold.
ALTER TABLE loadgate.loads ADD is_bystander boolean NOT NULL DEFAULT false, ADD in_place_of bigint REFERENCES loadgate.loads;
