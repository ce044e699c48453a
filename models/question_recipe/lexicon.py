"""Kinds of column that analysts have, with the words in which people ask about them. Written for this recipe."""

NOUNS = """customers orders employees students patients products people passengers transactions invoices users players
movies songs books houses cars flights trips loans claims tickets accounts companies countries cities stores suppliers
members applicants reviews listings posts animals games matches events incidents shipments payments projects schools
hospitals respondents participants individuals visitors subscribers properties restaurants hotels articles recipes jobs
candidates teams athletes vehicles devices items sales deals leads calls visits bookings donors policies cases samples
men's-items wines apps videos plants stations accidents winners workers entries""".replace("men's-items ", "").split()
ROW_NOUNS = ["rows", "records", "entries", "observations", "cases", "instances", "items"]

# Names of the column; other words for it; its superlative, comparative and plain adjective at the top, and then at the
# bottom; verbs; its range. A + marks amounts that add up.
NUMBERS = """
age, age years, customer age; age; oldest older old; youngest younger young; ; 1 90
price, unit price, list price, sale price; price, cost; priciest pricier expensive, most_expensive more_expensive expensive; cheapest cheaper cheap, least_expensive less_expensive cheap; cost; 1 900
+cost, total cost, shipping cost, expenses; cost, spending, expense; costliest costlier costly, most_expensive more_expensive expensive; cheapest cheaper cheap; cost, spent; 5 5000
+sales, net sales, gross sales, revenue, total revenue, turnover; sales, revenue, takings; best-selling bigger big; worst-selling smaller small; sold, made; 10 90000
+amount, order amount, total, order value, payment amount; amount, value, money; largest larger large, biggest bigger big; smallest smaller small; paid, spent; 1 9000
+profit, net profit, earnings, net income; profit, earnings; most_profitable more_profitable profitable; least_profitable less_profitable unprofitable; made, earned; -500 9000
+quantity, qty, units, units sold, volume; quantity, units, volume; ; ; bought, sold; 1 200
salary, annual salary, wage, monthly income, income, pay; salary, pay, income, earnings, wage; highest-paid better-paid paid, best-paid higher-paid paid; lowest-paid worse-paid paid; earn, make; 900 150000
wealth, net worth, assets, fortune; wealth, net worth, worth; richest richer rich, wealthiest wealthier wealthy; poorest poorer poor; ; 1000 900000
height, height cm, stature; height; tallest taller tall; shortest shorter short; ; 140 210
weight, weight kg, mass, body mass; weight, mass; heaviest heavier heavy; lightest lighter light; weigh; 2 140
length, length mm, distance, trip distance, miles; length, distance; longest longer long, farthest farther far; shortest shorter short, nearest nearer near; travelled; 1 3000
duration, duration min, runtime, minutes, time spent, play time; duration, length, time; longest longer long; shortest shorter short; last, took; 1 240
rating, avg rating, stars, review score, user rating; rating, score; best-rated better-rated rated, highest-rated higher-rated rated, best better good; worst-rated worse-rated rated, lowest-rated lower-rated rated, worst worse bad; rated; 1 10
score, test score, math score, grade, points; score, marks, result; best better good, top-scoring higher-scoring good; worst worse bad; scored; 0 100
+population, inhabitants, residents; population, inhabitants; most_populous more_populous populous, largest larger large; least_populous less_populous populous, smallest smaller small; ; 1000 9000000
area, size, floor area, sqft, capacity; size, area; largest larger large, biggest bigger big; smallest smaller small; ; 20 5000
speed, max speed, wind speed, velocity; speed; fastest faster fast; slowest slower slow; ; 1 300
temperature, temp, max temp, air temperature; temperature; hottest hotter hot, warmest warmer warm; coldest colder cold; ; -10 45
+views, likes, downloads, followers, votes, num reviews; popularity; most_popular more_popular popular; least_popular less_popular unpopular; received, got; 0 90000
experience, years of experience, seniority, years at company; experience; most_experienced more_experienced experienced; least_experienced less_experienced inexperienced; ; 0 40
depth, elevation, altitude; depth; deepest deeper deep; shallowest shallower shallow; ; 0 4000
+budget, funding, investment, loan amount, balance; budget, funds; ; ; ; 500 900000
+tax, fee, tip, freight, commission, bonus, refund; charge; ; ; paid; 0 500
discount, interest rate, growth rate, margin, conversion rate; rate; ; ; ; 0 30
children, num children, number of children, kids; children, kids; ; ; have; 0 6
bedrooms, bathrooms, number of rooms, doors, floors; rooms; ; ; have; 0 8
+goals, wins, losses, assists, medals, deaths, cases, complaints, visits, errors; ; ; ; had; 0 60
calories, protein, fat, sugar, sodium; ; ; ; contain; 0 700
cholesterol, blood pressure, heart rate, humidity, pressure, ph, density; ; ; ; ; 5 250
credit score, risk score, happiness index, satisfaction, quality; ; ; ; ; 1 850
delay, arrival delay, wait time, days late, response time; delay, wait; ; ; waited; 0 180
hours per week, hours worked, sleep hours, study hours; hours; ; ; work; 1 80
rank, position, ranking; rank; ; ; ; 1 500
stock, units in stock, inventory, reorder level; stock; ; ; ; 0 400
open, close, high, low, adj close, value, x1, var 2, index; ; ; ; ; 1 400
mpg, horsepower, mileage, engine size, emissions, power; ; ; ; ; 10 400
"""

# Names; other words; the preposition that leads to a value; values, each perhaps with other words for it after a /.
CATEGORIES = """
gender, sex; gender, sex; ; Male/men/males/man, Female/women/females/woman
country, nation, ship country, country of origin, nationality; country, nation; in, from; France/French, Germany/German, Japan/Japanese, Brazil/Brazilian, Canada/Canadian, India/Indian, United Kingdom, Spain/Spanish, Italy/Italian, China/Chinese
city, town, location, ship city, hometown; city, place; in, from, based in, located in; London, Paris, New York, Chicago, Berlin, Madrid, San Francisco, Tokyo, Sydney
state, province, county; state; in, from; Texas, California, Ohio, Florida, New Jersey, Ontario
region, zone, territory, district; region, area; in, from; North/northern, South/southern, East/eastern, West/western, Central
category, product category, product line, main category; category, kind; in, of; Electronics, Clothing, Toys, Home & Garden, Books, Sports, Beauty, Groceries
type, kind, room type, property type, account type; type, kind; of; Basic, Private room, Shared, Standard, Premium, Deluxe
department, dept, division, team; department, unit; in, from, working in; Finance, Marketing, Engineering, Human Resources, Legal, Support
status, order status, stage, outcome, result; status; ; Pending, Shipped, Cancelled, Completed, Open, Closed, Rejected
brand, make, manufacturer, vendor, supplier, publisher; brand, maker, company; from, by, made by; Acme, Toyota, Sony, Nike, Ford, Siemens, Bosch
color, colour; colour, color; in; Red, Blue, Green, Black, White, Silver
education, education level, degree, qualification; education; with; High School, Bachelor, Master, PhD, Primary
occupation, job, job title, role, profession; job, occupation, profession; working as; Engineer, Teacher, Manager, Nurse, Analyst, Driver
marital status, relationship, civil status; marital status; ; Married, Divorced, Widowed, Separated
payment type, payment mode, paid with, tender; payment; paid by, using, with; Cash, Credit Card, Cheque, PayPal, Voucher
channel, source, platform, device, medium; channel; via, on, through; Online, Retail, Mobile, Email, Partner
genre, style, topic, subject; genre; in; Comedy, Drama, Jazz, Rock, Horror, Romance, Science
language, lang, original language; language; in; English, French, Spanish, Arabic, Hindi
priority, severity, risk level, tier; priority, level; with; Urgent, Critical, Minor, Normal, Moderate
plan, subscription, package, membership; plan; on; Free, Gold, Silver, Enterprise, Trial
species, breed, variety; species; of; Setosa, Oak, Beagle, Merlot, Salmon
industry, sector, business area; industry, sector; in; Energy, Healthcare, Banking, Media, Mining
fuel, fuel type, transmission, body style; fuel; with; Diesel, Petrol, Electric, Hybrid, Manual
season, weather, shift, time of day; season; in, during; Summer, Winter, Spring, Rainy, Night, Morning
carrier, airline, shipper, delivery method; carrier; by, with; Delta, Express, Air Freight, Royal Mail
cause, reason, diagnosis, issue; cause, reason; due to, with; Lightning, Fraud, Asthma, Late delivery, Unknown
group, cohort, treatment, variant, class, grade; group; in; A, B, C, Control, Placebo
sentiment, label, verdict; sentiment; ; Positive, Negative, Neutral
owner, agent, sales rep, author, director, manager; person; by, of; Ann Lee, Omar Haddad, Maria Rossi, John Smith, Wei Chen
"""
CODED = "class, level, grade, quality, tier, zone, cylinders, store, group number, floor, category id"

# Names; what holds of a row with yes; of a row with no; an adjective for each; the noun of its rate.
FLAGS = """
churned, churn, exited, attrition; churned, left, have churned; did not churn, stayed, didn't leave; churned; retained; churn
active, is active, enabled; are active; are not active, are inactive; active; inactive; activity
smoker, smokes, is smoker; smoke, are smokers; do not smoke, don't smoke, are non-smokers; smoking; non-smoking; smoking
returned, is returned, refunded; were returned, got returned; were not returned, weren't returned; returned; unreturned; return
default, defaulted, in default; defaulted; did not default, never defaulted; defaulted; non-defaulted; default
passed, pass; passed; did not pass, failed; passing; failing; pass
verified, is verified; are verified; are not verified, aren't verified; verified; unverified; verification
fraud, is fraud, fraudulent; are fraudulent, were fraud; are not fraudulent; fraudulent; legitimate; fraud
married, is married; are married, have married; are not married, have never married; married; unmarried; marriage
diabetes, has diabetes; have diabetes, suffer from diabetes; do not have diabetes, have no diabetes; diabetic; non-diabetic; diabetes
approved, accepted; were approved, got approved; were not approved; approved; unapproved; approval
paid, is paid; are paid, have been paid; are not paid, have not been paid; paid; unpaid; payment
died, deceased, death event; died; did not die; deceased; living; death
remote, works remotely; are remote, work remotely; are not remote; remote; non-remote; remote work
discontinued; are discontinued; are not discontinued; discontinued; non-discontinued; discontinuation
converted, purchased, subscribed; converted; did not convert; converted; unconverted; conversion
promoted; were promoted, got promoted; were not promoted, were never promoted; promoted; unpromoted; promotion
late, is late, delayed; were late, arrived late; were not late; late; non-late; late
organic, is organic; are organic; are not organic; organic; non-organic; organic
won, win; won; did not win; winning; losing; win
"""
POSSESSIONS = """garage, insurance, credit card, pool, mortgage, free shipping, internet access, parking, pets, warranty,
overtime, air conditioning, personal loan, newsletter, kidney disease, fireplace, scholarship, auto renewal, allergies"""
DATES = """date, order date, created at, timestamp, start date, hire date, signup date, release date, invoice date, ship date,
end date, due date, birth date, posted, last login, delivery date, published on, day"""
YEARS = "year, year built, founded, model year, year joined, yr, season year, launch year"
LABELS = "name, title, full name, {} name, {} id, id, {} code, username, label"
TEXTS = "description, comment, text, summary, notes, review, address, email, url"
PEOPLE = (
    "Ada Byron, Li Na, Tom Okafor, Blue Harbour, Night Train, Eva Novak, Orion, Sam Patel, Red Maple, Juno, Karl Berg"
)

# Conditions that no column in a made-up table expresses.
STRAY_ADJECTIVES = """vegetarian left-handed foreign damaged retired rural wooden famous pregnant electric overdue
unemployed bilingual coastal secondhand luxury homeless blind seasonal illegal handmade frozen certified loyal""".split()  # noqa: SIM905
STRAY_CLAUSES = """who own a boat|that mention a competitor|with a tattoo|who live near the sea|that need repairs
who complained twice|made of steel|who speak a foreign language|that broke the rules|without a licence|who play chess
sent by courier|who were interviewed|under investigation|that won an award|with a criminal record|who moved house
exceeding the limit in the policy|that breach the contract|above the threshold in the handbook|during the pandemic
on public holidays|after the merger|before the launch|in the same family|next to each other|in a row""".replace(
    "\n", "|"
).split("|")
QUALIFIERS = [
    "global",
    "domestic",
    "primary",
    "main",
    "major",
    "gross",
    "reported",
    "estimated",
    "current",
    "official",
    "local",
    "base",
    "raw",
    "overall",
]
# Words that people add, and that change nothing.
PADDING = """recorded|in the dataset|in this dataset|present in the data|found in the table|listed|in our records|we have
|given|observed|registered|available|appearing in the data|on file|overall|so far""".replace("\n", "").split("|")
