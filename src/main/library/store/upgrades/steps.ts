// Step i upgrades a library of version i to i + 1. A released step never changes, so this file imports nothing.
// A step takes one short transaction at any size: what is large stays in its format, and is upgraded as it is read.

const version1 = `
  CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- listed; importing, trashed and deleting runs are hidden
    state TEXT NOT NULL,
    state_since TEXT NOT NULL,
    name TEXT NOT NULL,
    notes TEXT NOT NULL,
    status TEXT NOT NULL,
    created_at TEXT NOT NULL,
    origin TEXT NOT NULL,
    imported INTEGER NOT NULL,
    shown INTEGER
  );
  CREATE TABLE run_details (run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, details TEXT NOT NULL);
  CREATE TABLE repetitions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id INTEGER NOT NULL REFERENCES runs,
    repetition INTEGER NOT NULL,
    -- 0 until all its chunks are written
    whole INTEGER NOT NULL,
    warmup INTEGER NOT NULL,
    complete INTEGER NOT NULL,
    command_count INTEGER NOT NULL,
    scope_command_count INTEGER NOT NULL,
    span_ns INTEGER NOT NULL,
    wall_ns INTEGER,
    verdict TEXT NOT NULL,
    device_names TEXT NOT NULL,
    -- how many of its commands are in command_rows so far
    rows_written INTEGER NOT NULL DEFAULT 0,
    UNIQUE (run_id, repetition)
  );
  CREATE INDEX repetitions_lacking_rows ON repetitions (id) WHERE rows_written < command_count;
  CREATE TABLE headers (
    repetition_id INTEGER PRIMARY KEY REFERENCES repetitions ON DELETE CASCADE,
    lengths TEXT NOT NULL,
    header TEXT NOT NULL
  );
  CREATE TABLE chunks (
    repetition_id INTEGER NOT NULL REFERENCES repetitions,
    name TEXT NOT NULL,
    chunk INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    UNIQUE (repetition_id, name, chunk)
  );
  CREATE TABLE caches (
    repetition_id INTEGER NOT NULL REFERENCES repetitions ON DELETE CASCADE,
    key TEXT NOT NULL,
    version TEXT NOT NULL,
    bytes BLOB NOT NULL,
    UNIQUE (repetition_id, key)
  );
  CREATE TABLE calibrations (
    machine TEXT NOT NULL,
    device TEXT NOT NULL,
    driver TEXT NOT NULL,
    calibration TEXT NOT NULL,
    PRIMARY KEY (machine, device, driver)
  );

  CREATE TABLE command_rows (
    id INTEGER PRIMARY KEY,
    queue INTEGER, kind INTEGER, name INTEGER, bytes INTEGER, flags INTEGER, status INTEGER, timing INTEGER,
    waits_on TEXT, queued_ns INTEGER, submit_ns INTEGER, start_ns INTEGER, end_ns INTEGER, complete_ns INTEGER,
    host_enter_ns INTEGER, host_exit_ns INTEGER
  );
  CREATE TABLE queues (
    repetition_id INTEGER NOT NULL REFERENCES repetitions ON DELETE CASCADE,
    id INTEGER NOT NULL, name TEXT, queue_order TEXT, device_id INTEGER, device TEXT, process INTEGER,
    PRIMARY KEY (repetition_id, id)
  ) WITHOUT ROWID;
  CREATE TABLE names (
    repetition_id INTEGER NOT NULL REFERENCES repetitions ON DELETE CASCADE,
    id INTEGER NOT NULL, name TEXT,
    PRIMARY KEY (repetition_id, id)
  ) WITHOUT ROWID;
  CREATE VIEW commands AS
    SELECT r.run_id, r.repetition, c.id % 4294967296 AS id, q.device_id, q.device, q.process,
      q.name AS queue, q.queue_order,
      CASE c.kind WHEN 0 THEN 'kernel' WHEN 1 THEN 'write' WHEN 2 THEN 'read' WHEN 3 THEN 'copy' WHEN 4 THEN 'fill'
        WHEN 5 THEN 'map' WHEN 6 THEN 'unmap' WHEN 7 THEN 'migrate' WHEN 8 THEN 'marker' WHEN 9 THEN 'barrier'
        WHEN 10 THEN 'other' END AS kind,
      n.name, c.bytes, c.flags & 1 AS blocking,
      CASE WHEN c.flags & 2 THEN 'pinned' WHEN c.flags & 4 THEN 'pageable' END
        AS host_memory,
      c.waits_on, c.status, c.timing = 0 AS timed, c.host_enter_ns, c.host_exit_ns,
      c.queued_ns, c.submit_ns, c.start_ns, c.end_ns, c.complete_ns
    FROM runs
    JOIN repetitions r ON r.run_id = runs.id AND runs.state = 'listed'
    CROSS JOIN command_rows c ON c.id >= r.id * 4294967296 AND c.id < (r.id + 1) * 4294967296
    JOIN queues q ON q.repetition_id = r.id AND q.id = c.queue
    JOIN names n ON n.repetition_id = r.id AND n.id = c.name;

  -- Lets a window notice what other processes do.
  CREATE TABLE changes (count INTEGER NOT NULL);
  INSERT INTO changes VALUES (0);
  CREATE TRIGGER run_added AFTER INSERT ON runs BEGIN UPDATE changes SET count = count + 1; END;
  CREATE TRIGGER run_changed AFTER UPDATE ON runs BEGIN UPDATE changes SET count = count + 1; END;
  CREATE TRIGGER run_deleted AFTER DELETE ON runs BEGIN UPDATE changes SET count = count + 1; END;
  CREATE TRIGGER details_changed AFTER UPDATE ON run_details BEGIN UPDATE changes SET count = count + 1; END;
  CREATE TRIGGER calibrated AFTER INSERT ON calibrations BEGIN UPDATE changes SET count = count + 1; END;
  `

// It only adds, so that a version 1 process which has the library open can finish its recording.
const version2 = `
  -- The format of its header and columns: 1 in chunks, 2 in blocks.
  ALTER TABLE repetitions ADD format INTEGER NOT NULL DEFAULT 1;
  -- 1 while it is not whole, but part of it can be read
  ALTER TABLE repetitions ADD growing INTEGER NOT NULL DEFAULT 0;
  -- The fingerprint of the code that gave the verdict
  ALTER TABLE repetitions ADD verdict_code TEXT;
  CREATE TABLE blocks (
    repetition_id INTEGER NOT NULL REFERENCES repetitions ON DELETE CASCADE,
    block INTEGER NOT NULL,
    name TEXT NOT NULL,
    bytes BLOB NOT NULL,
    UNIQUE (repetition_id, block, name)
  );

  ALTER TABLE runs ADD has_rows INTEGER NOT NULL DEFAULT 0;
  UPDATE runs SET has_rows = 1 WHERE status != 'recording'
    AND NOT EXISTS (SELECT 1 FROM repetitions WHERE run_id = runs.id AND rows_written < command_count);
  -- A version 1 process that writes rows knows nothing of that column.
  CREATE TRIGGER version_1_rows_written AFTER UPDATE OF rows_written ON repetitions WHEN new.format = 1 BEGIN
    UPDATE runs SET has_rows = 1 WHERE id = new.run_id AND status != 'recording' AND NOT EXISTS (
      SELECT 1 FROM repetitions INDEXED BY repetitions_lacking_rows WHERE run_id = runs.id AND rows_written < command_count);
  END;

  -- For a run whose status is 'unread': why, and the latest attempt to read it
  CREATE TABLE unread (
    run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    reason TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    attempted_at TEXT NOT NULL,
    conditions TEXT NOT NULL
  );

  -- A row holds from its command on, until the next row of that kernel
  CREATE TABLE launch_sizes (
    repetition_id INTEGER NOT NULL REFERENCES repetitions ON DELETE CASCADE,
    name INTEGER NOT NULL, first_command INTEGER NOT NULL, global_size TEXT, local_size TEXT,
    PRIMARY KEY (repetition_id, name, first_command)
  ) WITHOUT ROWID;
  DROP VIEW commands;
  CREATE VIEW commands AS
    SELECT r.run_id, r.repetition, c.id % 4294967296 AS id, q.device_id, q.device, q.process,
      q.name AS queue, q.queue_order,
      CASE c.kind WHEN 0 THEN 'kernel' WHEN 1 THEN 'write' WHEN 2 THEN 'read' WHEN 3 THEN 'copy' WHEN 4 THEN 'fill'
        WHEN 5 THEN 'map' WHEN 6 THEN 'unmap' WHEN 7 THEN 'migrate' WHEN 8 THEN 'marker' WHEN 9 THEN 'barrier'
        WHEN 10 THEN 'other' END AS kind,
      n.name, c.bytes, c.flags & 1 AS blocking,
      CASE WHEN c.flags & 2 THEN 'pinned' WHEN c.flags & 4 THEN 'pageable' END
        AS host_memory,
      c.waits_on, c.status, c.timing = 0 AS timed, c.host_enter_ns, c.host_exit_ns,
      c.queued_ns, c.submit_ns, c.start_ns, c.end_ns, c.complete_ns,
      (SELECT s.global_size FROM launch_sizes s WHERE c.kind = 0 AND s.repetition_id = r.id AND s.name = c.name
        AND s.first_command <= c.id % 4294967296 ORDER BY s.first_command DESC LIMIT 1) AS global_size,
      (SELECT s.local_size FROM launch_sizes s WHERE c.kind = 0 AND s.repetition_id = r.id AND s.name = c.name
        AND s.first_command <= c.id % 4294967296 ORDER BY s.first_command DESC LIMIT 1) AS local_size
    FROM runs
    JOIN repetitions r ON r.run_id = runs.id AND runs.state = 'listed'
    CROSS JOIN command_rows c ON c.id >= r.id * 4294967296 AND c.id < (r.id + 1) * 4294967296
    JOIN queues q ON q.repetition_id = r.id AND q.id = c.queue
    JOIN names n ON n.repetition_id = r.id AND n.id = c.name;
  `

export const upgradeSteps: readonly string[] = [version1, version2]

/** The tables that may be too large to copy. No step may alter one. */
export const largeTables = ['headers', 'chunks', 'blocks', 'caches', 'command_rows', 'queues', 'names', 'launch_sizes']
