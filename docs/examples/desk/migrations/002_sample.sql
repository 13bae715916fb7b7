-- A company that the examples' callers do not belong to.
set app.tenant = 'west';
insert into tickets (title) values ('The printer is out of paper');
