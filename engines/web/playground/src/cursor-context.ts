/** Finds where in a TOML document's structure the cursor is. The text after the cursor is often invalid, and is not read. */

/** A table that contains the cursor. */
export interface TableScope {
  /** The key of the table in its parent. */
  readonly key: string;
  /** The table's `type` so far, which selects its schema. */
  type?: string;
}

export interface CursorContext {
  readonly scopes: readonly TableScope[];
  /** The key whose value is being written. Absent while a key is. */
  readonly valueKey?: string;
  readonly isInHeader: boolean;
  readonly isInString: boolean;
}

/** An inline table or an array that has not been closed. */
interface Bracket {
  readonly isTable: boolean;
  /** The state to return to. */
  readonly scopes: TableScope[];
  readonly valueKey: string | undefined;
}

const TOKEN = /"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)|"(?:\\.|[^"\\\n])*"?|'[^'\n]*'?|#.*|[\w-]+|[\n[\]{},=.]/g;

/** Returns the context at the end of `text`, or `undefined` in a comment. */
export function findCursorContext(text: string): CursorContext | undefined {
  const brackets: Bracket[] = [];
  let tableScopes: TableScope[] = [];
  let scopes: TableScope[] = [];
  let key = '';
  let valueKey: string | undefined;
  let isInHeader = false;
  let lastToken = '';
  for (const [token] of text.matchAll(TOKEN)) {
    lastToken = token;
    const bracket = brackets.at(-1);
    if (token === '\n' && bracket === undefined) {
      scopes = tableScopes;
      valueKey = undefined;
      isInHeader = false;
    } else if (valueKey === undefined && token === '[') {
      scopes = [];
      isInHeader = true;
    } else if (isInHeader && token === ']') {
      // A header keeps the `type` of each table that it is nested in.
      const parents = scopes.map((scope, index) =>
        tableScopes[index]?.key === scope.key ? tableScopes[index] : scope,
      );
      if (key !== '') tableScopes = [...parents, { key }];
      key = '';
    } else if (valueKey === undefined && token === '.') {
      scopes = [...scopes, { key }];
    } else if (token === '=') {
      valueKey = key;
    } else if (valueKey !== undefined && (token === '{' || token === '[')) {
      const isTable = token === '{';
      brackets.push({ isTable, scopes, valueKey });
      if (isTable) scopes = [...scopes, { key: valueKey }];
      if (isTable) valueKey = undefined;
    } else if (bracket !== undefined && (token === '}' || token === ']')) {
      brackets.pop();
      ({ scopes, valueKey } = bracket);
    } else if (bracket?.isTable && token === ',') {
      scopes = scopes.slice(0, bracket.scopes.length + 1);
      valueKey = undefined;
    } else if (valueKey === undefined && /^[\w"'-]/.test(token)) {
      key = token.replace(/^["']|["']$/g, '');
    } else if (valueKey === 'type' && /^["']/.test(token)) {
      const scope = scopes.at(-1);
      if (scope !== undefined) scope.type = token.slice(1, -1);
    }
  }
  if (lastToken.startsWith('#')) return undefined;
  return { scopes, valueKey, isInHeader, isInString: /^("[^"]*|'[^']*)$/.test(lastToken) };
}
