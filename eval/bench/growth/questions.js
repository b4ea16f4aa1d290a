// What both the page and the program are asked, for each set of files. A step that changes a table comes last.

/** @type {Record<string, string[]>} */
export const QUESTIONS = {
  "invoices.csv": [
    "revenue by month",
    "top 3 items by revenue in each branch",
    "how many invoices",
    "median revenue by item",
    "revenue growth by month",
    "cumulative revenue",
    "revenue of Article 77 in Porto",
    "last 10 invoices",
    "histogram of revenue",
    "scatter plot of revenue vs cost",
    "why did revenue change in 2025?",
    "anything unusual in revenue",
    "forecast revenue for the next 3 months",
    "ABC analysis of items",
    "like-for-like growth",
    "retention by cohort",
    "add column margin = revenue - cost",
    "remove duplicates",
  ],
  "invoices.csv customers.csv": ["total revenue by customer trade", "top 10 customers by revenue", "merge the spellings of customer", 'split customer by " "'],
  "invoices.csv plan.csv": ["variance to plan by branch"],
  "stock.csv": ["stock by month"],
  "payments.csv rates.csv": ["total amount in USD"],
  "books.csv bank.csv": ["reconcile books with bank", "reconcile books with bank by amount and date within 3 days"],
  "reviews.csv": ["what do reviews in Lyon say about the driver?"],
  "handbook.md": ["what does the handbook say about broken boxes?"],
  "handbook.pdf": ["what does the handbook say about broken boxes?"],
  ...Object.fromEntries(["invoices.csv.gz", "invoices.parquet", "invoices.json", "short.xlsx", "short.html"].map((file) => [file, ["revenue by branch"]])),
};
