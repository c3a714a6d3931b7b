/** A control for each parameter of an effect. */

import type { ParamInfo, ParamValue } from 'embra/three';
import { Color } from 'three';
import { createElement } from './dom.ts';

type ChangeListener = (value: ParamValue) => void;

function createSlider(param: ParamInfo, values: number[], index: number, onInput: () => void): HTMLInputElement {
  const magnitude = Math.max(1, ...param.default.map((value) => 4 * Math.abs(value)));
  const min = param.min ?? (param.type === 'number' && (param.default[0] ?? 0) >= 0 ? 0 : -magnitude);
  const max = param.max ?? Math.max(min + 1, magnitude);
  const ariaLabel = param.type === 'vector' ? `${param.name} ${'xyz'[index]}` : param.name;
  const slider = createElement('input', { type: 'range', min: String(min), max: String(max), step: 'any', ariaLabel });
  slider.valueAsNumber = values[index] ?? 0;
  slider.oninput = () => {
    values[index] = slider.valueAsNumber;
    onInput();
  };
  return slider;
}

function createSliders(param: ParamInfo, values: number[], onChange: ChangeListener): HTMLElement[] {
  const formatValues = (): string => values.map((value) => Number(value.toPrecision(3))).join(', ');
  const output = createElement('output', { ariaLive: 'off' }, formatValues());
  const onInput = (): void => {
    output.value = formatValues();
    onChange(param.type === 'number' ? (values[0] ?? 0) : (values as [number, number, number]));
  };
  return [...values.map((_, index) => createSlider(param, values, index, onInput)), output];
}

/** The picker sets the hue, and keeps the intensity and the alpha of a color that is brighter than white. */
function createColorPicker(param: ParamInfo, values: number[], onChange: ChangeListener): HTMLElement[] {
  const intensity = Math.max(1, ...param.default.slice(0, 3));
  const color = new Color().fromArray(values).multiplyScalar(1 / intensity);
  const picker = createElement('input', { type: 'color', value: `#${color.getHexString()}`, ariaLabel: param.name });
  picker.oninput = () => {
    const { r, g, b } = color.set(picker.value).multiplyScalar(intensity);
    onChange([r, g, b, values[3] ?? 1]);
  };
  return [picker];
}

export class ParamsPanel {
  /** The values that the user has changed. */
  readonly overrides = new Map<string, ParamValue>();
  readonly #container: HTMLElement;
  readonly #onChange: (name: string, value: ParamValue) => void;
  #params: readonly ParamInfo[] = [];

  constructor(container: HTMLElement, onChange: (name: string, value: ParamValue) => void) {
    this.#container = container;
    this.#onChange = onChange;
  }

  /** Shows `params`. An override is kept unless its parameter's declaration has changed. */
  showParams(params: readonly ParamInfo[]): void {
    const declarations = new Set(params.map((param) => JSON.stringify(param)));
    for (const param of this.#params) if (!declarations.has(JSON.stringify(param))) this.overrides.delete(param.name);
    this.#params = params;
    const rows = params.map((param) => {
      const onChange: ChangeListener = (value) => {
        this.overrides.set(param.name, value);
        this.#onChange(param.name, value);
      };
      const values = [this.overrides.get(param.name) ?? param.default].flat() as number[];
      const controls = (param.type === 'color' ? createColorPicker : createSliders)(param, values, onChange);
      return createElement(
        'div',
        { className: 'param', title: param.help },
        createElement('span', {}, param.name),
        ...controls,
      );
    });
    this.#container.replaceChildren(...(rows.length > 0 ? rows : ['This effect has no parameters.']));
  }
}
