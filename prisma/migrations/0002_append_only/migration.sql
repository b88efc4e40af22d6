CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'The log is append-only.';
END
$$;

-- No event ever goes, moves or becomes another.
CREATE TRIGGER append_only
  BEFORE DELETE OR TRUNCATE OR UPDATE OF stream, seq, type, version, at, "actorId", thread ON "Event"
  FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

-- Its text changes only in a transaction that expires or purges text, and logs that it did.
CREATE TRIGGER text_stays BEFORE UPDATE ON "Event"
  FOR EACH STATEMENT WHEN (current_setting('millwright.removing_text', true) IS DISTINCT FROM 'on')
  EXECUTE FUNCTION refuse_change();
