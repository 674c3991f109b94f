\echo Use "ALTER EXTENSION bloomfilter UPDATE" to load this file. \quit

-- The step from 1.1.0 to 1.2.0. CREATE EXTENSION runs it too, after the earlier scripts.
--
-- The head of bloomfilter--1.0.0--1.1.0.sql says what is safe here.
