create table tickets (
  id integer generated always as identity primary key,
  tenant text not null default current_setting('app.tenant'),
  title text not null constraint ticket_has_title check (title <> '')
);
create index on tickets (tenant, id);

-- No query has to remember the tenant, and none can reach another's rows. FORCE binds the table's owner too.
alter table tickets enable row level security, force row level security;
create policy own_tenant on tickets using (tenant = nullif(current_setting('app.tenant', true), ''));
