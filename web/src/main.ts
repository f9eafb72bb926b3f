// The shell: shows the view that the URL names, and keeps the URL in step with it.
import { FIRST_SCREEN, readLink, VIEW_NAMES, type ViewName, writeLink } from './link.js';
import { recall, remember } from './session.js';
import { copyOnClick } from './ui/copy.js';
import { h } from './ui/dom.js';
import { messageOf, NOT_LOADED } from './ui/errors.js';
import type { CreateView, View } from './view.js';

const VIEWS: Record<ViewName, { title: string; load: () => Promise<{ createView: CreateView }> }> = {
  dtypes: { title: 'Dtypes', load: () => import('./dtypes/view.js') },
  rounding: { title: 'Rounding', load: () => import('./rounding/view.js') },
  weights: { title: 'Weights', load: () => import('./weights/view.js') },
  model: { title: 'Model', load: () => import('./model/view.js') },
  code: { title: 'Code', load: () => import('./code/view.js') },
};

// Browsers refuse history changes that come faster than about ten a second.
const URL_PAUSE_MS = 120;

const find = (selector: string) => document.querySelector(selector) as HTMLElement;
const notice = find('#notice');
const loading = find('#loading');
const linkOf = (name: ViewName) => recall(name) ?? writeLink(name, name === 'dtypes' ? FIRST_SCREEN : {});
const tabs = new Map(VIEW_NAMES.map((name) => [name, h('a', { href: linkOf(name) }, VIEWS[name].title)]));
const made = new Map<ViewName, View>();
let shown: { name: ViewName; view: View } | undefined;
let lastUrlChange = 0;
let pendingUrlChange: ReturnType<typeof setTimeout> | undefined;

const currentLink = () => (shown ? writeLink(shown.name, shown.view.fields()) : location.hash);

/** A tab leads back to its view as it was left, even after a reload. */
function updateTab() {
  if (!shown) return;
  const link = currentLink();
  tabs.get(shown.name)?.setAttribute('href', link);
  remember(shown.name, link);
}

function updateUrl() {
  clearTimeout(pendingUrlChange);
  const wait = lastUrlChange + URL_PAUSE_MS - Date.now();
  if (wait > 0) {
    pendingUrlChange = setTimeout(updateUrl, wait);
    return;
  }
  lastUrlChange = Date.now();
  history.replaceState(null, '', currentLink());
}

function changed() {
  notice.textContent = '';
  updateTab();
  updateUrl();
}

function leaving() {
  history.replaceState(null, '', currentLink());
  history.pushState(null, '', currentLink());
}

async function followUrl() {
  clearTimeout(pendingUrlChange);
  const { hash } = location;
  const { view: name, fields, problem } = readLink(hash);
  const { createView } = await VIEWS[name].load();
  if (hash !== location.hash) return;

  const view = made.get(name) ?? createView({ changed, leaving });
  made.set(name, view);
  loading.remove();
  if (shown?.view !== view) {
    shown?.view.element.remove();
    find('main').append(view.element);
    scrollTo(0, 0);
  }
  shown = { name, view };
  for (const [other, tab] of tabs) tab.ariaCurrent = other === name ? 'page' : null;
  document.title = `${VIEWS[name].title} · tensorcast playground`;

  const unusable = view.restore(hash === '' || problem ? FIRST_SCREEN : fields);
  notice.textContent =
    problem ??
    (unusable.length > 0 ? `This link's ${unusable.join(', ')} could not be used; the default is shown.` : '');
  updateTab();
}

function navigate() {
  followUrl().catch((error) => {
    loading.remove();
    // A module that cannot be fetched is a TypeError, in each browser's own words.
    notice.textContent = error instanceof TypeError ? NOT_LOADED : `This view could not be loaded: ${messageOf(error)}`;
  });
}

find('nav').append(...tabs.values());
copyOnClick(find('#copy-link'), () => new URL(currentLink(), location.href).href);
addEventListener('hashchange', navigate);
navigate();
