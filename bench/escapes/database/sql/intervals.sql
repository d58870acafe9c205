-- From `slices` to shares with 95% intervals. Bugs of one product are caught or missed together more often than
-- chance would have it, so they are worth less than as many independent bugs.

CREATE TEMP MACRO z() AS 1.959963984540054::DOUBLE;

-- Student's t for 95%, by the Cornish-Fisher series.
CREATE TEMP MACRO t(freedom) AS
    z() + 2.372271 / freedom + 2.822499 / freedom ^ 2 + 2.555850 / freedom ^ 3 + 1.589534 / freedom ^ 4;

-- The variance of a total, from how far each product lies from its share of it. Widened where few products
-- make that a rough guide, and nothing where one product can't show it at all.
CREATE TEMP MACRO variance_between(products, squares) AS
    CASE WHEN products > 1 THEN squares * products / (products - 1) * (t(products - 1) / z()) ^ 2 ELSE 0 END;

CREATE TEMP MACRO wilson(share, size, side) AS
    (share + z() ^ 2 / (2 * size) + side * z() * sqrt(share * (1 - share) / size + (z() / (2 * size)) ^ 2))
    / (1 + z() ^ 2 / size);

-- Sums of thirds differ in their last bits with the order of adding. Rounding makes each build give the same.
CREATE TEMP MACRO tidy(number) AS round(number, 9) + 0;

CREATE TABLE stored.estimates AS
WITH by_product AS (
    SELECT block_id, dimension, value, product, count(*) AS n, fsum(score) AS total, fsum(score ^ 2) AS squares,
        fsum(open) AS open
    FROM slices GROUP BY ALL
), pooled AS (
    SELECT block_id, dimension, value, count(*) AS products, sum(n)::BIGINT AS bugs, fsum(total) AS counted,
        fsum(open) AS undecided, counted / bugs AS share,
        greatest(
            fsum(squares) - counted * share,
            variance_between(products, fsum(total ^ 2) - 2 * share * fsum(total * n) + share ^ 2 * sum(n * n))
        ) AS variance
    FROM by_product GROUP BY block_id, dimension, value
), sized AS (
    -- A handful of catches says little about the design effect. Half a catch on each side of the ratio draws it
    -- towards 1, which is also what it is when nothing is caught.
    SELECT *, bugs * (counted * (1 - share) + 0.5) / (variance + 0.5) AS size FROM pooled
)
SELECT block_id, dimension, value, products, bugs, tidy(counted) AS counted, tidy(undecided) AS undecided,
    CASE WHEN undecided = 0 THEN share END AS share,
    CASE WHEN undecided = 0 THEN abs(tidy(wilson(share, size, -1))) END AS low,
    CASE WHEN undecided = 0 THEN tidy(wilson(share, size, 1)) END AS high,
    CASE WHEN undecided = 0 THEN tidy(size) END AS effective_bugs,
    tidy(share) AS at_least, tidy((counted + undecided) / bugs) AS at_most
FROM sized;
