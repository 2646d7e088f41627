/** Only catches hangs. A synchronous child process needs it too, since it keeps the test's own limit from firing. */
export const patience = { timeout: 240_000 }
