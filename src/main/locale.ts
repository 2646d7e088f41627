type Environment = Record<string, string | undefined>

/** In the C locale Electron finds no file whose path has an accent, its own preload script included. */
export function withUnicodeLocale(env: Environment): Environment {
  const locale = env.LC_ALL || env.LC_CTYPE || env.LANG || 'C'
  if (process.platform !== 'linux' || !['C', 'POSIX'].includes(locale)) return env
  return { ...env, LC_ALL: 'C.UTF-8', QUEUESCOPE_USERS_LC_ALL: env.LC_ALL ?? '' }
}

/** Undoes `withUnicodeLocale`, so that the user's programs run in the user's locale. */
export function withUsersLocale({ QUEUESCOPE_USERS_LC_ALL: original, ...env }: Environment): Environment {
  return original === undefined ? env : { ...env, LC_ALL: original || undefined }
}
