-- A shop's database in memory: loads, indexes, updates and reports.
CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT, profile TEXT);
CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INTEGER, item TEXT, cents INTEGER, note TEXT);

INSERT INTO customer
SELECT value, 'customer ' || (value * 7919 % 10007),
       json_object('city', 'city ' || (value % 211), 'tags', json_array(value % 7, value % 13))
FROM generate_series(1, 10000);

INSERT INTO sale
SELECT value, 1 + value * 104729 % 10000, 'item ' || (value * 31 % 4999), value * 613 % 20000,
       printf('%.*c', value * 17 % 200, 'n')
FROM generate_series(1, 100000);

CREATE INDEX sale_by_customer ON sale(customer, item);
UPDATE sale SET note = upper(item) || replace(note, 'nnnn', 'note') WHERE id % 3 = 0;
DELETE FROM sale WHERE id % 7 = 0;

SELECT json_extract(profile, '$.city') AS city, count(DISTINCT item), sum(cents)
FROM sale JOIN customer ON customer.id = customer
GROUP BY city ORDER BY 3 DESC, 1 LIMIT 5;

SELECT sum(length(basket))
FROM (SELECT json_group_array(json_object('item', item, 'cents', cents)) AS basket
      FROM sale GROUP BY customer);

SELECT sum(cents)
FROM (SELECT cents, rank() OVER (PARTITION BY item ORDER BY cents DESC) AS place FROM sale)
WHERE place <= 3;
