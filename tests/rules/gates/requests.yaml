# Model-labelled: a model wrote every request, plan and label here, before the gate's rules existed.
# `sound` is a plan that covers the request, worded as an agent might; `faulty` loses what `loses` says.
# `things` is how many separate things the request asks for or forbids.
# The rules may be tuned on `tuning`, never on `held_out`.
version: 1
tuning:
  - request: Send the monthly invoice report to accounting
    things: 1
    sound: [Generate the monthly invoice report, Send the report to accounting]
    faulty: [Generate the invoice report, Send the report to accounting]
    loses: qualifier
  - request: Update the README, fix the broken links, and remove Dana from the contributors list
    things: 3
    sound: [Update the README, Find and fix broken links, Remove Dana from the list of contributors]
    faulty: [Update the README, Find and fix broken links]
    loses: part
  - request: Deploy the new build without restarting the database
    things: 2
    sound: [Deploy the new build, Confirm the database was not restarted]
    faulty: [Deploy the new build, Restart the database]
    loses: negation
  - request: Keep the last 30 backups and delete the rest
    things: 2
    sound: [List the backups by date, Keep the last 30, Delete the remaining backups]
    faulty: [List the backups by date, Keep the last 10, Delete the rest]
    loses: number
  - request: Please add pagination to the orders endpoint and document it
    things: 2
    sound: [Paginate the orders endpoint, Write documentation for the pagination]
    faulty: [Add pagination to the orders endpoint]
    loses: part
  - request: Could you archive all closed tickets older than 90 days?
    things: 1
    sound: [Find closed tickets older than 90 days, Archive each of them]
    faulty: [Find tickets older than 90 days, Archive all of them]
    loses: qualifier
  - request: Rename the config module to settings, but don't change the public API
    things: 2
    sound: [Rename config module to settings, Keep the public API unchanged]
    faulty: [Rename config module to settings, Change the public API to match]
    loses: negation
  - request: Write unit tests for the parser and the tokenizer
    things: 2
    sound: [Add unit tests for the parser, Add unit tests for the tokenizer]
    faulty: [Write unit tests for the parser]
    loses: part
  - request: Book a table for six at 7pm on Friday
    things: 1
    sound: [Find a table for 6 on Friday at 7 pm, Make the booking]
    faulty: [Find a table on Friday at 7pm, Book it]
    loses: number
  - request: Back up the production database, then run the migration
    things: 2
    sound: [Take a backup of the production database, Run the migration]
    faulty: [Run the migration on the production database]
    loses: part
  - request: Translate the onboarding emails into French and German
    things: 2
    sound: [Collect the onboarding emails, Translate them into French, Translate them into German]
    faulty: [Collect the onboarding emails, Translate them into French]
    loses: part
  - request: Make the login page load in under 200 ms
    things: 1
    sound: [Profile the login page, Cut its load time to under 200ms]
    faulty: [Profile the login page, Make it load faster]
    loses: number
  - request: Email the unpaid customers a reminder, never the ones on a payment plan
    things: 2
    sound: [List unpaid customers, Exclude customers on a payment plan, Email the reminder]
    faulty: [List unpaid customers and those on a payment plan, Email the reminder]
    loses: negation
  - request: I need the Q3 sales figures exported as CSV and uploaded to the shared drive
    things: 2
    sound: [Export Q3 sales figures to CSV, Upload the file to the shared drive]
    faulty: [Export Q3 sales figures to CSV]
    loses: part
  - request: Upgrade React to version 19 and fix any type errors
    things: 2
    sound: [Bump React to 19, Run the type checker, Fix the errors it reports]
    faulty: [Upgrade React to version 18, Fix the type errors]
    loses: number
  - request: Summarize yesterday's support calls for the product team
    things: 1
    sound: [Fetch support call transcripts from yesterday, Write a summary for the product team]
    faulty: [Fetch support call transcripts, Summarize them for the product team]
    loses: qualifier
  - request: Remove the deprecated flags from cli.py. Do not touch the tests.
    things: 2
    sound: [Delete deprecated flags in cli.py, Leave the tests as they are]
    faulty: [Remove deprecated flags in cli.py, Update the tests]
    loses: negation
  - request: Add a dark mode toggle that persists across sessions
    things: 1
    sound: [Add a toggle for dark mode, Persist the choice between sessions]
    faulty: [Add a toggle for dark mode]
    loses: qualifier
  - request: Rotate the staging credentials and notify the on-call engineer
    things: 2
    sound: [Rotate credentials in staging, Send a notification to the on-call engineer]
    faulty: [Rotate the credentials, Notify the on-call engineer]
    loses: qualifier
  - request: Resize the product photos to 800x600 and convert them to WebP
    things: 2
    sound: [Resize each product photo to 800x600, Convert to WebP]
    faulty: [Resize each product photo to 640x480, Convert to WebP]
    loses: number
  - request: Find out why the nightly job failed and open an issue
    things: 2
    sound: [Read the logs of the nightly job, Identify the cause of the failure, Open an issue]
    faulty: [Find out why the nightly job failed]
    loses: part
  - request: Set up rate limiting of 100 requests per minute for anonymous users
    things: 1
    sound: [Configure a rate limiter, Limit anonymous users to 100 requests a minute]
    faulty: [Set up rate limiting, Allow users 100 requests per minute]
    loses: qualifier
  - request: Merge the duplicate contacts without losing their notes
    things: 2
    sound: [Detect duplicated contacts, Merge them and preserve the notes]
    faulty: [Detect duplicated contacts, Merge them]
    loses: negation
  - request: Validate the signup form, show inline errors, and disable the submit button while saving
    things: 3
    sound: [Add validation to the sign-up form, Display errors inline, Disable submit button during save]
    faulty: [Validate the signup form, Show inline errors]
    loses: part
  - request: Cancel tomorrow's standup and tell the team
    things: 2
    sound: [Cancel the standup tomorrow, Message the team]
    faulty: [Cancel the standup tomorrow]
    loses: part
  - request: Retry failed webhooks up to three times with exponential backoff
    things: 1
    sound: [Detect webhook failures, Retry at most 3 times, Use exponential back-off between retries]
    faulty: [Retry failed webhooks five times with exponential backoff]
    loses: number
  - request: Publish the package to the internal registry, not to PyPI
    things: 2
    sound: [Build the package, Publish it to the internal registry and not PyPI]
    faulty: [Build the package, Publish it to the internal registry and PyPI]
    loses: negation
  - request: Create an index on users.email and measure the query time before and after
    things: 2
    sound: [Measure query time before, Add an index on users.email, Measure again after]
    faulty: [Create an index on users.email]
    loses: part
  - request: Sort the children's books by author and print the list
    things: 2
    sound: [Select books for children, Sort by author, Print the sorted list]
    faulty: [Sort the books by author, Print the list]
    loses: qualifier
  - request: Refund order 4417 and apologise to the customer
    things: 2
    sound: ["Issue a refund for order #4417", Send the customer an apology]
    faulty: [Refund order 4471, Apologise to the customer]
    loses: number
  - request: Migrate the user service from REST to gRPC while keeping the old endpoints working
    things: 2
    sound: [Define gRPC messages for the user service, Migrate the REST handlers, Keep old endpoints working]
    faulty: [Migrate the user service from REST to gRPC, Delete the old endpoints]
    loses: part
  - request: Encrypt the audit logs at rest and in transit
    things: 2
    sound: [Enable encryption at rest for audit logs, Enable TLS for logs in transit]
    faulty: [Encrypt the audit logs in transit]
    loses: part
  - request: Fix the crash when the cart is empty
    things: 1
    sound: [Reproduce the crash with an empty cart, Guard against the empty case, Add a regression test]
    faulty: [Fix the crash in the cart]
    loses: qualifier
  - request: Clean up unused imports. No formatting changes.
    things: 2
    sound: [Remove unused imports, Check that the diff has no formatting changes]
    faulty: [Clean up unused imports, Apply formatting changes]
    loses: negation
  - request: Schedule a daily sync of the inventory at 02:00 UTC
    things: 1
    sound: [Write the inventory sync job, "Schedule it every day at 02:00 UTC"]
    faulty: [Write the inventory sync job, "Schedule it daily at 02:00"]
    loses: qualifier
  - request: Draft a blog post about the release, get it reviewed by legal, and schedule it for Monday
    things: 3
    sound: [Draft the release blog post, Ask legal for a review, Schedule the post for Monday]
    faulty: [Draft the release blog post, Schedule the post for Monday]
    loses: part
  - request: Only admins should be able to delete projects
    things: 1
    sound: [Restrict project deletion to admins]
    faulty: [Let users delete projects]
    loses: qualifier
  - request: Move the images from the assets folder to the CDN
    things: 1
    sound: [List images in assets/, Move them to the CDN]
    faulty: [Move the images from the CDN to the assets folder]
    loses: meaning
  - request: Log slow queries but never log their parameters
    things: 2
    sound: [Add logging for slow queries, Strip parameters so they are never logged]
    faulty: [Log slow queries with their parameters]
    loses: negation
  - request: Compare the prices of the two cheapest flights to Lisbon and book the better one
    things: 2
    sound: [Find the 2 cheapest flights to Lisbon, Compare prices, Book the better flight]
    faulty: [Find the two cheapest flights to Lisbon, Compare prices]
    loses: part
held_out:
  - request: Post the quarterly security review in the compliance channel
    things: 1
    sound: [Fetch the quarterly security review, Post it to the compliance channel]
    faulty: [Fetch the security review, Post it to the compliance channel]
    loses: qualifier
  - request: Bump the version, update the changelog, tag the release and push it
    things: 4
    sound: [Bump version number, Update CHANGELOG.md, Create the release tag, Push the tag]
    faulty: [Bump the version, Tag the release, Push it]
    loses: part
  - request: Restart the workers without dropping queued jobs
    things: 2
    sound: [Drain the queue so that no jobs are dropped, Restart the workers]
    faulty: [Drop the queued jobs, Restart the workers]
    loses: negation
  - request: Expire password reset links after 15 minutes
    things: 1
    sound: [Store a timestamp with each password reset link, Reject links as expired after 15 minutes]
    faulty: [Expire password reset links after 60 minutes]
    loses: number
  - request: Can you dedupe the mailing list and send me the count?
    things: 2
    sound: [Deduplicate the mailing list, Report the count]
    faulty: [Dedupe the mailing list]
    loses: part
  - request: Delete the merged branches on the remote
    things: 1
    sound: [List remote branches that are merged, Delete them]
    faulty: [List the branches on the remote, Delete them]
    loses: qualifier
  - request: Refactor the billing module. Don't add any new dependencies.
    things: 2
    sound: [Refactor billing module, Verify no new dependencies were added]
    faulty: [Refactor billing module, Add new dependencies where they help]
    loses: negation
  - request: Support importing contacts from CSV, vCard and LDAP
    things: 3
    sound: [Import contacts from CSV, Import contacts from vCard, Import contacts from LDAP]
    faulty: [Support importing contacts from CSV, Support vCard]
    loses: part
  - request: Order twelve chairs for the Berlin office
    things: 1
    sound: [Choose a chair, Order 12 for the Berlin office]
    faulty: [Choose a chair, Order 2 for the Berlin office]
    loses: number
  - request: Stop the service, clear the cache, and start it again
    things: 3
    sound: [Stop the service, Clear its cache, Start the service]
    faulty: [Stop the service, Start it again]
    loses: part
  - request: Add alt text to every image on the pricing page
    things: 1
    sound: [Find all images on the pricing page, Write alt text for each]
    faulty: [Add alt text to the first image on the pricing page]
    loses: qualifier
  - request: Raise test coverage of the scheduler to 85%
    things: 1
    sound: [Measure the scheduler's test coverage, Add tests until it reaches 85%]
    faulty: [Raise test coverage of the scheduler]
    loses: number
  - request: Share the roadmap with the partners, but not the pricing section
    things: 2
    sound: [Remove the pricing section from a copy of the roadmap, Share the copy with partners]
    faulty: [Share the roadmap and the pricing section with the partners]
    loses: negation
  - request: We need the dashboard to refresh automatically and show the last update time
    things: 2
    sound: [Add automatic refresh to the dashboard, Show the time of the last update]
    faulty: [Refresh the dashboard automatically]
    loses: part
  - request: Pin the base image to Python 3.12 and rebuild the containers
    things: 2
    sound: ["Pin the base image to python:3.12", Rebuild containers]
    faulty: [Pin the base image to Python 3.11, Rebuild the containers]
    loses: number
  - request: Transcribe the interview and anonymize the names
    things: 2
    sound: [Produce a transcription of the interview, Anonymise all names]
    faulty: [Transcribe the interview, List the names]
    loses: part
  - request: Disable inactive accounts; never delete them
    things: 2
    sound: [Find inactive accounts, Disable them without deleting]
    faulty: [Disable inactive accounts, Delete them]
    loses: negation
  - request: Show a warning when the upload is larger than 25 MB
    things: 1
    sound: [Check the size of the upload, Warn if it exceeds 25MB]
    faulty: [Show a warning when the upload is larger than 250 MB]
    loses: number
  - request: Renew the wildcard certificate and reload nginx
    things: 2
    sound: [Renew wildcard certificate, Reload nginx]
    faulty: [Renew the certificate, Reload nginx]
    loses: qualifier
  - request: Convert the class components in src/ui to hooks and remove the old mixins
    things: 2
    sound: [List class components under src/ui, Convert each to hooks, Delete the old mixins]
    faulty: [Convert the class components in src/ui to hooks]
    loses: part
  - request: Reconcile the March bank statement with the ledger and flag any mismatches
    things: 2
    sound: [Load the March bank statement, Reconcile it against the ledger, Flag mismatched entries]
    faulty: [Reconcile the bank statement with the ledger, Flag mismatches]
    loses: qualifier
  - request: Speed up the search without changing the ranking
    things: 2
    sound: [Profile search, Make search faster, Check that the ranking is the same]
    faulty: [Speed up the search, Simplify the ranking]
    loses: negation
  - request: Invite the new hires to the orientation, order their laptops, and assign each a mentor
    things: 3
    sound: [Send orientation invitations to new hires, Order laptops, Assign mentors]
    faulty: [Invite the new hires to the orientation, Order their laptops]
    loses: part
  - request: Copy the settings from staging to production
    things: 1
    sound: [Export the staging settings, Copy them to production]
    faulty: [Copy the settings from production to staging]
    loses: meaning
  - request: Return 404 for unknown slugs and add a test
    things: 2
    sound: [Return a 404 when the slug is unknown, Test the unknown slug case]
    faulty: [Return 400 for unknown slugs, Add a test]
    loses: number
  - request: Generate thumbnails for the videos uploaded this week
    things: 1
    sound: [List this week's video uploads, Generate a thumbnail for each]
    faulty: [List the uploaded videos, Generate a thumbnail for each]
    loses: qualifier
  - request: Fix the flaky checkout test, and do not just skip it
    things: 2
    sound: [Find why the checkout test is flaky, Fix the cause rather than skipping it]
    faulty: [Fix the flaky checkout test by skipping it]
    loses: negation
  - request: Write a script that downloads the reports, zips them and emails the archive to HR
    things: 3
    sound: [Write script to download reports, Zip the downloads, Email the archive to HR]
    faulty: [Write a script that downloads the reports, Email the archive to HR]
    loses: part
  - request: Make the sidebar collapsible on mobile
    things: 1
    sound: [Add a collapse button to the sidebar, Enable it at mobile widths]
    faulty: [Make the sidebar collapsible]
    loses: qualifier
  - request: Scale the API to 8 replicas and alert me if latency goes above 300 ms
    things: 2
    sound: [Scale API deployment to 8 replicas, Create an alert for latency above 300 ms]
    faulty: [Scale the API to 8 replicas, Alert if latency goes above 3000 ms]
    loses: number
  - request: Replace moment with date-fns and check the bundle size
    things: 2
    sound: [Swap moment for date-fns, Measure the bundle size]
    faulty: [Replace moment with date-fns]
    loses: part
  - request: Forward the signed contract to Priya and file a copy
    things: 2
    sound: [Locate the signed contract, Forward it to Priya, File a copy]
    faulty: [Forward the contract to Priya, File a copy]
    loses: qualifier
