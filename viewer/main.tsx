import { render } from 'preact';
import { App } from './app.tsx';

// A cookie holds the token by now, so a copied link or a screenshot need not.
if (location.search) history.replaceState(null, '', `/${location.hash}`);

render(<App />, document.body);
