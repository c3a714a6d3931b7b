/** Completes keys and values from the JSON Schema of effect files. */

import type { Completion, CompletionSource } from '@codemirror/autocomplete';
import { findCursorContext, type TableScope } from './cursor-context.ts';

/** The keywords that Embra's schema uses to describe structure. */
export interface Schema {
  type?: string;
  description?: string;
  default?: unknown;
  const?: string;
  enum?: string[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
}

/** Returns the alternatives of `schema`, and those of its items. */
function listAlternatives(schema: Schema): Schema[] {
  if (schema.anyOf !== undefined) return schema.anyOf.flatMap(listAlternatives);
  return schema.items === undefined ? [schema] : listAlternatives(schema.items);
}

function listValues(tables: Schema[], key: string): Schema[] {
  return tables.flatMap(({ properties = {}, additionalProperties }) => {
    const value = Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
    return typeof value === 'object' ? listAlternatives(value) : [];
  });
}

/** Keeps the tables of `type`. With none, those that need no type are kept, if there are any. */
function selectTables(tables: Schema[], type: string | undefined): Schema[] {
  const selected = tables.filter(({ properties, required }) =>
    type === undefined ? properties !== undefined && !required?.includes('type') : properties?.type?.const === type,
  );
  return selected.length > 0 ? selected : tables;
}

function findTables(root: Schema, scopes: readonly TableScope[], selectsLast: boolean): Schema[] {
  return scopes.reduce(
    (tables, { key, type }, index) => {
      const values = listValues(tables, key);
      return selectsLast || index < scopes.length - 1 ? selectTables(values, type) : values;
    },
    [root],
  );
}

function completeKeys(tables: Schema[], isInHeader: boolean): Completion[] {
  const needsType = tables.every(({ properties, required }) => properties === undefined || required?.includes('type'));
  const entries = tables.flatMap(({ properties = {} }) => Object.entries(properties));
  const isOffered = ([key, value]: [string, Schema]): boolean =>
    isInHeader
      ? listAlternatives(value).some(({ type }) => type === 'object')
      : !needsType || tables.length === 1 || key === 'type';
  return entries.filter(isOffered).map(([label, { description, default: value }]) => ({
    label,
    type: 'property',
    apply: isInHeader ? label : `${label} = `,
    detail: value === undefined ? undefined : JSON.stringify(value).slice(0, 24),
    info: description,
  }));
}

function completeValues(tables: Schema[], key: string, isInString: boolean): Completion[] {
  return tables.flatMap((table) =>
    listValues([table], key).flatMap((value) => {
      if (value.type === 'boolean') return isInString ? [] : [{ label: 'true' }, { label: 'false' }];
      const names = value.const === undefined ? (value.enum ?? []) : [value.const];
      const info = value.const === undefined ? value.description : table.description;
      return names.map((label) => ({ label, type: 'enum', apply: isInString ? label : `"${label}"`, info }));
    }),
  );
}

export function createCompletionSource(schema: Schema): CompletionSource {
  return (context) => {
    const word = context.matchBefore(/[\w:]*/);
    const from = word?.from ?? context.pos;
    const cursor = findCursorContext(context.state.sliceDoc(0, from));
    if (cursor === undefined || (from === context.pos && !context.explicit && !cursor.isInString)) return null;
    const { scopes, valueKey, isInHeader, isInString } = cursor;
    const tables = findTables(schema, scopes, valueKey !== 'type');
    const options =
      valueKey === undefined ? completeKeys(tables, isInHeader) : completeValues(tables, valueKey, isInString);
    return {
      from,
      options: [...new Map(options.map((option) => [option.label, option])).values()],
      validFor: /^[\w:]*$/,
    };
  };
}
