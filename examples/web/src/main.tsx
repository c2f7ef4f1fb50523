/** The app's entry point: the masthead, and the page that the URL names. */

import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Loan } from "./loan/Loan";
import { Order } from "./Order";
import { Review } from "./Review";
import { useRoute } from "./route";
import { SignIn } from "./standIns";

const PAGES = [
  { hash: "#loan", name: "Loan", Page: Loan },
  { hash: "#review", name: "Review", Page: Review },
  { hash: "#order", name: "Order", Page: Order },
] as const;

function App() {
  const [section, ...route] = useRoute();
  const current = PAGES.find((page) => page.hash === `#${section}`) ?? PAGES[0];
  return (
    <>
      <SignIn />
      <header className="masthead">
        <img src="/icon.svg" alt="" width="28" height="28" />
        <strong>trax-sm</strong>
        <nav aria-label="Examples">
          {PAGES.map((page) => (
            <a key={page.hash} href={page.hash} aria-current={page === current && "page"}>
              {page.name}
            </a>
          ))}
        </nav>
      </header>
      <current.Page route={route} />
    </>
  );
}

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
