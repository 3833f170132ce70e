SELECT DISTINCT ON (feed) feed AS id, after - 'rows' AS state FROM event WHERE action = 'cells_erased' ORDER BY feed, seq DESC
